// Values so long that the grammar does not see them.
//
// hence check long_values.sv => assertions holds
// hence check long_values.sv -DLAST=0 => assertions violated

`define FIVE(x) x + x + x + x + x
`define MANY(x) `FIVE(`FIVE(`FIVE(x)))
`ifndef LAST
`define LAST 1
`endif

module long_values (input clk, input [1:0] a);
  localparam COUNT = `MANY(1), NEXT = COUNT + 1;
  wire [9:0] sum = `MANY(a) + `LAST, same = sum;
  reg [9:0] kept = 0;
  reg is_less;

  always @(posedge clk) kept <= a[0] ? `MANY(2) : 0;

  always @*
    case (1'b1)
      a <= `MANY(0) + 1: is_less = 1;
      default: is_less = 0;
    endcase

  assert property (same == COUNT * a + 1 && NEXT == 126);
  assert property (kept == 0 || kept == 250);
  assert property (is_less == !a[1]);
endmodule
