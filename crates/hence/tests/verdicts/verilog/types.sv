// hence check types.sv --property assertions --property wrong_field => assertions violated, wrong_field violated
// hence check types.sv -DRIGHT => assertions holds

package shapes;
  typedef enum logic [1:0] { IDLE, BUSY = 2, DONE } state_t;
  typedef struct packed { logic [3:0] tag; logic signed [2:0] delta; state_t state; } entry_t;
  localparam int TABLE [3] = '{10, 20, 30};

  function automatic int factorial(int n);
    return n <= 1 ? 1 : n * factorial(n - 1);
  endfunction

  function automatic int lowest(logic [7:0] bits, int otherwise = 8);
    foreach (bits[i]) if (bits[7 - i]) return 7 - i;
    return otherwise;
  endfunction
endpackage

module types import shapes::*; #(type T = logic [5:0]) (input entry_t entry, input [7:0] bits, input [1:0] at);
  union packed { entry_t entry; logic [2:0][2:0] triples; } both;
  entry_t fixed = '{tag: 9, delta: -1, default: 0};
  logic [3:0] grid [2][3] = '{'{1, 2, 3}, '{3{7}}};
  T narrow;
  let odd(x) = x[0];

  assign both.entry = entry, narrow = T'(bits);

  task automatic split(input [7:0] whole, output [3:0] high, low);
    {high, low} = whole;
  endtask

  logic [3:0] high, low, ones;
  always_comb begin
    split(bits, high, low);
    ones = 0;
    for (int i = 0; i < 8; i++) begin
      if (!bits[i]) continue;
      if (ones == 3) break;
      ones++;
    end
  end

  assert property (DONE == 3 && $bits(entry_t) == 9 && factorial(5) == 120 && shapes::TABLE[2] == 30);
  assert property (both.triples[2] == entry.tag[3:1] && fixed == 9'b1001_111_00 && fixed.delta < 0);
  assert property (at < 3 |-> grid[0][at] == at + 1 && grid[1][at] == 7 && TABLE[at] == 10 * (at + 1));
  assert property (lowest(bits) == 8 ? bits == 0 : bits[lowest(bits)] && bits % (1 << lowest(bits)) == 0);
  assert property ({high, low} == bits && narrow == bits[5:0] && odd(bits) == bits % 2);
  assert property (ones == ($countones(bits) > 3 ? 3 : $countones(bits)));
  assert property (bits inside {[0:127], 8'b1???????} && $size(grid, 2) == 3 && $left(bits) == 7);
`ifndef RIGHT
  wrong_field: assert property (entry.delta >= 0);
`endif
endmodule
