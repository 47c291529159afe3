// The cover can be reached just if both limits are at least 5.
module reach_with_two #(parameter ONE = 3, OTHER = 3) (input clk);
  reg [3:0] n = 0;
  always @(posedge clk) if (n < ONE && n < OTHER && n < 9) n <= n + 1;
  five: cover property (@(posedge clk) n == 5);
endmodule
