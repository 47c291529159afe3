// A four-phase handshake carries a word from one clock to another, whatever their speeds.
// With -DBUG the sender does not wait for the acknowledgement to fall.
//
//     hence check crossing.sv       => assertions holds
//     hence check crossing.sv -DBUG => assertions violated

module synchroniser (input logic clk, in, output logic out = 0);
  logic first = 0;
  always_ff @(posedge clk) {out, first} <= {first, in};
endmodule

module crossing (input logic here, there, send, input logic [3:0] word, output logic [3:0] received);
  logic request = 0, done = 0, seen_request, seen_done;
  logic [3:0] held;

  synchroniser forth (there, request, seen_request), back (here, done, seen_done);

`ifdef BUG
  wire idle = !request;
`else
  wire idle = !request && !seen_done;
`endif

  always_ff @(posedge here)
    if (idle && send) {request, held} <= {1'b1, word};
    else if (seen_done) request <= 0;

  always_ff @(posedge there) begin
    done <= seen_request;
    if (seen_request && !done) received <= held;
  end

  arrives: assert property (@(posedge here) request && seen_done |-> received == held);
  ends: assert property (@(posedge here) request |-> s_eventually !request);
endmodule
