// Two blocks write to one memory, so the scheduler decides between them. `do` and `bit` are names here.
// hence check two_ports.v --property either => either holds
// hence check two_ports.v --property first_wins => first_wins violated

module two_ports (clk, do);
  input clk, do;
  reg [1:0] words [0:1];
  reg bit = 0;

  always @(posedge clk) if (do) words[0] <= 1;
  always @(posedge clk) if (do) words[0] <= 2;
  always @(posedge clk) bit <= do;

  either: assert property (@(posedge clk) bit |-> words[0] == 1 || words[0] == 2);
  first_wins: assert property (@(posedge clk) bit |-> words[0] == 1);
endmodule
