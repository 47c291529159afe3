// Failures that a careless reading hides.
//
// hence check unseen.sv --top early_read => assertions violated
// hence check unseen.sv --top imported_property => assertions violated
// hence check unseen.sv --top hidden_disable => assertions violated
// hence check unseen.sv --top hidden_clock => assertions violated
// hence check unseen.sv --top reset_edge --scheduling edges => assertions violated
// hence check unseen.sv --top empty_port => assertions violated
// hence check unseen.sv --top fresh_variable => assertions violated
// hence check unseen.sv --top reset_as_clock --reset rst => assertions violated
// hence check unseen.sv --top after_directives => assertions violated

module early_read;
  reg [3:0] x;
  initial begin x <= 5; assert (x == 5); end
endmodule

package properties;
  property low(a); !a; endproperty
endpackage

module imported_property (input clk, other, a);
  import properties::*;
  default clocking @(posedge clk); endclocking
  assume property (low(a));
  always @(posedge other) assert (!a);
endmodule

module hidden_disable (input clk, rst, a);
  default disable iff (rst);
  if (1) begin : inner
    wire rst = 1;
    assert property (@(posedge clk) a);
  end
endmodule

module hidden_clock (input clk);
  default clocking @(posedge clk); endclocking
  property low(clk); !clk; endproperty
  assert property (low(1'b1));
endmodule

module reset_edge (input clk, rst);
  reg q;
  assume property (@(posedge clk) !rst);
  always @(posedge clk or posedge rst)
    if (rst) begin q <= 0; assert (0); end
    else q <= 1;
endmodule

module with_default (input a = 1'b1);
  always @* assert (a);
endmodule

module empty_port;
  with_default inner (.a());
endmodule

module automatic fresh_variable (input clk);
  reg has_run = 0;
  always @(posedge clk) begin
    bit flag = 0;
    has_run <= 1;
    if (has_run) assert (flag);
    flag = 1;
  end
endmodule

module reset_as_clock (input rst);
  always @(posedge rst) assert (0);
endmodule

`undefineall
`begin_keywords "1800-2017" module after_directives (input a);
`ifdef FORMAL
  always @* assert (a);
`endif
endmodule
`end_keywords
