// A counter that goes up and down and stops at both ends. Its width has no default, so it is open,
// and the assertions are proved for every width. With -DBUG it wraps at the top.
//
//     hence check counter.sv             => assertions holds
//     hence check counter.sv -DBUG       => assertions violated
//     hence check counter.sv -P WIDTH=16 => assertions holds

module counter #(parameter WIDTH) (
  input logic clk, up, down,
  output logic [WIDTH-1:0] count = 0
);
  // The room that is left, which is counted apart.
  logic [WIDTH-1:0] room = '1;

`ifdef BUG
  wire rises = up && !down;
`else
  wire rises = up && !down && room != 0;
`endif
  wire falls = down && !up && count != 0;

  always_ff @(posedge clk)
    if (rises) begin
      count <= count + 1;
      room <= room - 1;
    end else if (falls) begin
      count <= count - 1;
      room <= room + 1;
    end

  balanced: assert property (@(posedge clk) count == ~room);
  never_wraps: assert property (@(posedge clk) !down |=> count >= $past(count));
endmodule
