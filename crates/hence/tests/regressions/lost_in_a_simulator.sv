// Icarus fails each of these assertions, but for that of `computed_delay`.
//
// hence check lost_in_a_simulator.sv --top semaphore => assertions violated
// hence check lost_in_a_simulator.sv --top selected_edge => assertions violated
// hence check lost_in_a_simulator.sv --top early_finish --scheduling events => assertions violated
// hence check lost_in_a_simulator.sv --top computed_count => assertions violated
// hence check lost_in_a_simulator.sv --top woken_by_a_pulse => assertions violated
// hence check lost_in_a_simulator.sv --top computed_delay => assertions holds

module semaphore;
  reg free = 0;
  reg [1:0] inside_now = 0;
  initial begin wait (free) free = 0; inside_now = inside_now + 1; end
  initial begin wait (free) free = 0; inside_now = inside_now + 1; end
  initial begin #1 free = 1; #1 assert (inside_now == 2); end
endmodule

module selected_edge;
  reg [1:0] v = 0;
  reg i = 0;
  always @(posedge v[i]) assert (0);
  initial begin #1 v = 1; v = 0; #1 i = 1; end
endmodule

module early_finish;
  reg x = 0;
  initial $finish;
  initial begin x = 1; assert (!x); end
endmodule

module computed_count;
  reg [1:0] calls = 0;
  function [1:0] two(input unused); calls = calls + 1; two = 2; endfunction
  initial begin repeat (two(0)) #1; assert (calls != 1); end
endmodule

module computed_delay;
  reg done = 0;
  function [1:0] two(input unused); two = 2; endfunction
  initial #(two(0)) done = 1;
  initial #3 assert (done);
endmodule

module woken_by_a_pulse;
  reg a = 0, y = 0;
  always @* y = a;
  initial begin #1 y = 1; a <= 1; a <= 0; #1 assert (y); end
endmodule
