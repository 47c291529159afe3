// A daisy chain: each stage hands the token on unless it has a request itself.
// Its length is open. `arbiter.hence` proves the assertions for every length.
// With -DBUG a stage that has been granted the bus hands the token on all the same.
//
//     hence check arbiter.sv -P N=8 => assertions holds
//     hence check arbiter.sv -DBUG  => assertions violated

module stage (
  input logic clk, request, token_in,
  output logic token_out,
  output logic grant = 0
);
`ifdef BUG
  assign token_out = token_in && (!request || grant);
`else
  assign token_out = token_in && !request;
`endif

  always_ff @(posedge clk) grant <= token_in && request;
endmodule

module arbiter #(parameter N) (
  input logic clk,
  input logic [N-1:0] request,
  output logic [N-1:0] grant
);
  wire [N:0] token;
  assign token[0] = 1;

  stage stages [N-1:0] (.clk, .request, .grant, .token_in(token[N-1:0]), .token_out(token[N:1]));

  exclusive: assert property (@(posedge clk) $onehot0(grant));
endmodule
