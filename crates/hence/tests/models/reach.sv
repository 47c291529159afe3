// The cover can be reached just if LIMIT is at least 5.
module reach #(parameter LIMIT = 3) (input clk);
  reg [3:0] n = 0;
  always @(posedge clk) if (n < LIMIT && n < 9) n <= n + 1;
  five: cover property (@(posedge clk) n == 5);
endmodule
