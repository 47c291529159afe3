// hence check hierarchy.sv => assertions holds
// hence check hierarchy.sv -P STEP=2 --property source.watch.even => source.watch.even holds
// hence check hierarchy.sv --property source.watch.even -DEVEN => source.watch.even violated
// hence check hierarchy.sv --ltl "always eventually link.data[3]" => ltl holds
// hence check hierarchy.sv --invariant "lanes[1].copy == link.data" => invariant holds

`define SAME(a, b = 0) assert property ((a) == (b))
`define WIRE(name, value) wire [3:0] name``_wire = \
    value;

interface link_if #(W = 2) (input clk);
  logic [W-1:0] data;
  modport out (input clk, output data);
endinterface

module producer #(STEP = 0) (link_if.out link, inout [3:0] echo);
  initial link.data = 0;
  always @(posedge link.clk) link.data <= link.data + STEP;
  assign echo = link.data;
endmodule

module watcher #(STEP = 0) (input [3:0] echo);
`ifdef EVEN
  even: assert property (!echo[0]);
`else
  even: assert property (STEP % 2 == 0 |-> !echo[0]);
`endif
endmodule

bind producer watcher #(STEP) watch (.*);

module inverter (out, in);
  parameter W = 1;
  input [W-1:0] in;
  output reg [W-1:0] out = 0;
  always @(in) out = ~in;
endmodule

module hierarchy #(STEP = 1) (input clk);
  link_if #(4) link (clk);
  wire [3:0] echo, flipped;
  producer source (.link(link.out), .echo);
  defparam source.STEP = STEP;
  inverter #(2) halves [1:0] (flipped, echo);
  `WIRE(twice, ~flipped)
  xnor (implicit, echo[0], flipped[0]);

  for (genvar i = 0; i < 2; i++) begin : lanes
    wire [3:0] copy;
    if (i == 0) assign copy = echo;
    else assign copy = lanes[i - 1].copy;
  end

  wire [4:0] carry;
  assign carry = {carry[3:0] & echo, 1'b1};

  `SAME(twice_wire, link.data);
  `SAME(implicit);
  `SAME(lanes[1].copy, hierarchy.source.echo);
  `SAME(carry[4], &echo);
endmodule
