// What wakes a process, or a concurrent assertion, in a simulator.
//
// hence check waking.sv --top overwritten => assertions violated
// hence check waking.sv --top masked => assertions violated
// hence check waking.sv --top pulse => assertions violated
// hence check waking.sv --top pulse -DSECOND=1 => assertions holds
// hence check waking.sv --top two_flips => assertions violated
// hence check waking.sv --top at_once => assertions violated
// hence check waking.sv --top at_once -DSECOND=1 => assertions holds

`ifndef SECOND
`define SECOND 0
`endif

module overwritten;
  reg a = 0, x = 0;
  always @* begin x = a; x = 0; end
  initial #1 a = 1;
  always @(posedge x) assert (0);
endmodule

module masked;
  reg a = 0, y = 0;
  always @* y = a & 0;
  initial begin #1 y = 1; #1 a = 1; #1 assert (y); end
endmodule

module pulse;
  reg x = 0;
  initial begin #1 x <= 1; x <= `SECOND; end
  always @(negedge x) assert (0);
endmodule

module two_flips;
  reg x = 1;
  initial begin #1 x <= 0; x <= 1; x <= 0; end
  always @(posedge x) assert (0);
endmodule

module at_once;
  reg clk = 0, a = `SECOND;
  initial begin a = 0; clk <= 1; #1; end
  assert property (@(posedge clk) a);
endmodule
