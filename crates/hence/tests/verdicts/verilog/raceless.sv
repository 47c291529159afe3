// Designs that no order of a simulator fails.
//
// hence check raceless.sv --top delayed_update => assertions holds
// hence check raceless.sv --top inverted_clock --scheduling events --reset rst => assertions holds
// hence check raceless.sv --top selected_clock --scheduling events => assertions holds
// hence check raceless.sv --top earlier_edge => assertions holds
// hence check raceless.sv --top automatic_index => assertions holds
// hence check raceless.sv --top glitch_at_the_end => assertions holds

module delayed_update;
  reg a = 0, seen = 0;
  wire w = a;
  always @(posedge w) seen = 1;
  initial begin #1 a <= 0; a <= #1 1; #1 assert (a == 0); end
endmodule

module stage (input clk, rst, d);
  reg q;
  reg [1:0] n;
  always @(posedge clk) begin q <= d; n <= rst || n == 2 ? 0 : n + 1; end
  assert property (@(posedge clk) disable iff (rst) n != 3 && q == $past(d));
  assert property (@(posedge clk) s_eventually n == 0);
endmodule

module inverted_clock (input clk, rst, d);
  stage inner (.clk(~clk), .rst, .d);
endmodule

module selected_clock (input [1:0] clks, input d);
  reg q = 0, is_valid = 0;
  always @(posedge clks[0]) begin q <= d; is_valid <= 1; end
  assert property (@(posedge clks[0]) is_valid |-> q == $past(d));
endmodule

module earlier_edge;
  reg [1:0] v = 0;
  initial begin #1 v[0] = 1; #1 v[0] = 0; end
  initial begin wait (v[0]); @(v[0]); assert (!v[0]); end
endmodule

module automatic_index;
  reg [1:0] v = 2;
  reg is_late = 0;
  task automatic rise(input int i); @(posedge v[i]); endtask
  initial begin #1 rise(1); assert (is_late); end
  initial begin #2 v = 0; is_late = 1; #1 v = 2; end
endmodule

module glitch_at_the_end;
  reg clk = 0;
  wire inverse = ~clk;
  always #5 clk = ~clk;
  always_comb assert #0 (inverse != clk);
  initial #10 $finish;
endmodule
