// What may happen inside a process, between non-blocking updates, and at time 0.
// Icarus fails each assertion that is violated here. `-DSAFE` takes away only the cause.
//
// hence check orders.sv --top early_wire => assertions violated
// hence check orders.sv --top early_wire -DSAFE => assertions holds
// hence check orders.sv --top passed_pulse => assertions violated
// hence check orders.sv --top passed_pulse -DSAFE => assertions holds, settles holds
// hence check orders.sv --top restarted_delay => assertions violated
// hence check orders.sv --top restarted_delay -DSAFE => assertions holds
// hence check orders.sv --top updated_pulse => assertions violated
// hence check orders.sv --top updated_pulse -DSAFE => assertions holds, settles holds
// hence check orders.sv --top value_on_the_way => assertions violated
// hence check orders.sv --top value_on_the_way -DSAFE => assertions holds, settles holds
// hence check orders.sv --top between_updates => assertions violated
// hence check orders.sv --top between_updates -DSAFE => assertions holds
// hence check orders.sv --top late_start => assertions violated
// hence check orders.sv --top late_start -DSAFE => assertions holds
// hence check orders.sv --top never_run => assertions violated
// hence check orders.sv --top never_run -DSAFE => assertions holds
// hence check orders.sv --top quiet_port => assertions violated
// hence check orders.sv --top quiet_port -DSAFE => assertions holds
// hence check orders.sv --top last_run => assertions violated
// hence check orders.sv --top last_run -DSAFE => assertions holds
// hence check orders.sv --top cut_short => assertions violated
// hence check orders.sv --top cut_short -DSAFE => assertions holds
// hence check orders.sv --top half_done => assertions violated
// hence check orders.sv --top half_done -DSAFE => assertions holds
// hence check orders.sv --top after_finish => assertions violated
// hence check orders.sv --top after_finish -DSAFE => assertions holds, settles holds
// hence check orders.sv --top single_wait => assertions violated
// hence check orders.sv --top single_wait -DSAFE => assertions holds

`ifdef SAFE
`define EITHER(bad, good) good
`else
`define EITHER(bad, good) bad
`endif

module early_wire;
  reg a = 0;
  wire w = a;
  initial begin #1 a = `EITHER(1, 0); assert (!w); end
endmodule

module passed_pulse;
  reg a = 0, open = `EITHER(1, 0), is_armed = 0;
  wire w = a == 1 && open;
  wire v = a;
  always @(posedge `EITHER(v, w)) assert (!is_armed);
  initial begin #1 is_armed = 1; a = 1; a = 0; end
endmodule

module restarted_delay;
  reg a = 0;
  wire w;
  assign #3 w = a;
  initial begin #5 a = 1; #1 a = `EITHER(0, 1); a = 1; #2 #0 assert (w); end
endmodule

module updated_pulse;
  reg a = 0, is_armed = 0;
  wire w = a;
  always @(posedge w) assert (!is_armed);
  initial begin #1 is_armed = 1; a <= `EITHER(1, 0); a <= 0; end
endmodule

module value_on_the_way;
  reg [1:0] v = 0;
  reg is_armed = 0;
  always @(posedge (v == 1)) assert (!is_armed);
  initial begin #1 is_armed = 1; v <= `EITHER(1, 3); v <= 2; #1 assert (v == 2); end
endmodule

// No procedure runs between the updates.
module between_updates;
  reg [1:0] a = 0, b = 1;
  reg is_armed = 0;
  always @(posedge (a == b)) assert (!is_armed || `EITHER(0, a == 1 && b == 2));
  initial begin #1 is_armed = 1; a <= 1; b <= 2; end
endmodule

module late_start;
  event e;
  reg heard = 0;
  initial `EITHER(-> e, #0 -> e);
  initial @(e) heard = 1;
  initial #1 assert (heard);
endmodule

module never_run;
  reg s = 0;
  `EITHER(always @*, always_comb) s = 1;
  initial #1 assert (s);
endmodule

module listener (input p);
  reg heard = 0;
  always @(p) heard = 1;
endmodule

module quiet_port;
  reg r = 0;
  listener inner (r);
  initial begin #1 r = `EITHER(0, 1); #1 assert (inner.heard); end
endmodule

module last_run;
  reg a = 0, last = 0;
  always @* begin assert (a >= last && `EITHER(a == last, 1)); last = a; end
  initial #1 a = 1;
endmodule

module cut_short;
  reg x = 1;
  always @* assert (x);
  initial begin #1 x = `EITHER(0, 1); #0 $finish; end
endmodule

module half_done;
  reg a = 0, b = 0, c = 1, e = 0;
  wire [1:0] w = {a & c, b};
  initial begin #1 e <= 1; b <= `EITHER(1, 0); a <= 1; end
  always @(posedge e) assert (w != 1);
endmodule

module after_finish;
  reg a = 0;
  always @(posedge a) assert (0);
  initial begin #1 a = `EITHER(1, 0); $finish; end
  initial #2 a = 1;
endmodule

module single_wait;
  reg unset, a = 0, is_late = 0;
  wire [1:0] w = {unset, a};
  initial begin #1 is_late = `EITHER(1, 0); #1 a = 1; #1 unset = 0; end
  initial @(w[0]) assert (!is_late);
endmodule
