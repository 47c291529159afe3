// hence check clocks.sv --reset !rst_n => assertions holds, apart holds
// hence check clocks.sv --property shown => shown violated
// hence check clocks.sv --reset !rst_n --scheduling events --property counts => counts holds

module clocks (input fast, slow, rst_n, gate);
  reg [1:0] count;
  reg half = 0, quarter = 0, gated = 0, other = 0;

  always @(posedge fast or negedge rst_n)
    if (!rst_n) count <= 0;
    else count <= count == 2 ? 0 : count + 1;

  always @(posedge fast) half <= !half;
  always @(posedge half) quarter <= !quarter;
  always @(posedge slow) other <= !other;

  wire never = fast & gate & !gate;
  always @(posedge never) gated <= 1;

  shown: assert property (@(posedge fast) count != 3);
  at_once: assert property (!rst_n |-> count == 0);
  counts: assert property (@(posedge fast) disable iff (!rst_n) count == 0 |=> count == 1 ##1 count == 2);
  divided: assert property (@(posedge fast) ##2 quarter != $past(quarter, 2));
  stopped: assert property (!gated);
  ticks: assert property (@(posedge slow) s_eventually other);
  apart: cover property (@(posedge fast) $stable(other) [*4]);
endmodule
