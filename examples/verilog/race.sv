// Two blocks swap their values at each edge of the clock. With blocking assignments the block that
// runs second reads what the first has just written, and the standard does not say which that is.
//
//     hence check race.sv         => assertions violated, settles holds
//     hence check race.sv -DFIXED => assertions holds, settles holds

module race;
  reg clk = 0, left = 0, right = 1;

  always #5 clk = !clk;

`ifdef FIXED
  always @(posedge clk) left <= right;
  always @(posedge clk) right <= left;
`else
  always @(posedge clk) left = right;
  always @(posedge clk) right = left;
`endif

  always @(negedge clk) differ: assert (left != right);
endmodule
