// What is left open may have any value.
// hence check freedom.sv --property x_is_free --property x_changes --property undriven => x_is_free violated, x_changes violated, undriven violated
// hence check freedom.sv --property unset --property outside --property by_zero => unset violated, outside violated, by_zero violated
// hence check freedom.sv --property first_past --property copies --property sequence_changes => first_past violated, copies violated, sequence_changes violated
// hence check freedom.sv --property constant --property latch --property nothing_written => constant holds, latch holds, nothing_written holds

module freedom (input clk, open, input [1:0] at, input [3:0] data);
  localparam ANY = 1'bx;
  wire unknown = 1'bx;
  wire floating;
  reg never_set;
  reg [2:0] three = 0;
  reg [3:0] held;
  (* anyconst *) reg [3:0] once;
  rand reg [3:0] often;

  always @(posedge clk) never_set <= never_set;
  always @(posedge clk) if (at == 3) three[at] <= 1;
  always_latch if (open) held = data;

  default clocking @(posedge clk); endclocking
  x_is_free: assert property (!unknown);
  x_changes: assert property (unknown |=> unknown);
  undriven: assert property (floating |=> floating);
  unset: assert property (!never_set);
  outside: assert property (!three[at]);
  by_zero: assert property (data / at <= data);
  first_past: assert property ($past(three) == 0);
  copies: assert property (ANY == ANY);
  sequence_changes: assert property (##1 $stable(often));
  constant: assert property (##1 $stable(once));
  latch: assert property (##1 held == (open ? data : $past(held)));
  nothing_written: assert property (three == 0);
endmodule
