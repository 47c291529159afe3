// hence check lengths.sv --property lane.delayed => lane.delayed holds
// hence check lengths.sv --property shifts --property stored => shifts holds, stored holds
// hence check lengths.sv --property short => short violated
// hence check lengths.sv --property short -P N=3 => short holds

module lengths #(N) (input clk, in, input [N-1:0] bits, input [3:0] word);
  reg [N:0] line = 0;
  reg [3:0] words [N];

  always @(posedge clk) line <= {line[N-1:0], in};
  always @(posedge clk) words[N-1] <= word;

  for (genvar i = 0; i < N; i++) begin : lane
    reg copy = 0;
    always @(posedge clk) copy <= bits[i];
    delayed: assert property (@(posedge clk) bits[i] |=> copy);
  end

  shifts: assert property (@(posedge clk) line[N-1] |=> line[N]);
  stored: assert property (@(posedge clk) word == 5 |=> words[N-1] == 5);
  short: assert property (@(posedge clk) line == 0 |=> ##1 !line[N] || N == 1 ##1 !line[N] || N == 1);
endmodule
