// A queue, with a token that is followed through it: what goes in comes out, in its turn.
// With -DBUG a full queue takes one word more.
//
//     hence check fifo.sv --reset rst       => assertions holds, filled holds
//     hence check fifo.sv --reset rst -DBUG => assertions violated, filled holds

module ram #(parameter WIDTH = 8, WORDS = 4) (
  input logic clk, write,
  input logic [$clog2(WORDS)-1:0] write_at, read_at,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out
);
  logic [WIDTH-1:0] words [WORDS];

  always_ff @(posedge clk)
    if (write) words[write_at] <= in;

  assign out = words[read_at];
endmodule

module fifo #(parameter WIDTH = 8, DEPTH = 4) (
  input logic clk, rst, push, pop,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic full, empty
);
  localparam BITS = $clog2(DEPTH);

  // The extra bit tells a full queue from an empty one.
  logic [BITS:0] head, tail;
  wire [BITS:0] count = tail - head;
  assign empty = count == 0, full = count == DEPTH;

`ifdef BUG
  wire takes = push;
`else
  wire takes = push && !full;
`endif
  wire gives = pop && !empty;

  ram #(.WIDTH(WIDTH), .WORDS(DEPTH)) store (
    .clk, .in, .out, .write(takes), .write_at(tail[BITS-1:0]), .read_at(head[BITS-1:0])
  );

  always_ff @(posedge clk or posedge rst)
    if (rst) {head, tail} <= '0;
    else begin
      head <= head + gives;
      tail <= tail + takes;
    end

`ifdef FORMAL
  default clocking @(posedge clk); endclocking
  default disable iff (rst);

  (* anyseq *) wire pick;
  logic follows;
  logic [BITS:0] place;
  logic [WIDTH-1:0] token;

  always_ff @(posedge clk or posedge rst)
    if (rst) follows <= 0;
    else if (!follows && takes && pick) {follows, place, token} <= {1'b1, tail, in};
    else if (gives && head == place) follows <= 0;

  bounded: assert property (count <= DEPTH);
  intact: assert property (follows && head == place |-> out == token);
  grows: assert property (takes && !gives |=> count == $past(count) + 1);

  assume property (s_eventually pop);
  leaves: assert property (follows |-> s_eventually !follows);

  filled: cover property (empty ##[1:8] full);
`endif
endmodule
