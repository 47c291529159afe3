module unlike_simulation (input clk, in, other);
  reg first = 0, second = 0, late = 0, both;

  always @(posedge clk) first = in;
  always @(posedge clk) second = first;
  always @(posedge clk) late <= #1 in;
  always @(in) both = in & other;

  shifts: assert property (@(posedge clk) !first |=> !second);
  idle: assert property (@(posedge clk) in |-> ##[1:$] other);
endmodule
