// Each assertion is true in every order that a simulator may take.
// hence check scheduling.sv => assertions holds, settles holds
// hence check scheduling.sv -DRACE => assertions violated
// hence check scheduling.sv -DSPIN --property settles => settles violated

`timescale 1ns / 100ps
module scheduling;
  reg [3:0] a = 1, b = 2, rounds = 0, pulses = 0, late = 0;
  reg go = 0, blip = 0, source = 0, heard = 0;
  wire slow;
  event ping;

  assign #1 slow = source;
  always @(posedge blip) pulses = pulses + 1;
  always @(ping) heard = 1;

  task automatic pause(input [1:0] times);
    repeat (times) #0.5 rounds++;
  endtask

  initial begin
    a <= b;
    b <= a;
    late <= #1 7;
    #0 assert (a == 1 && b == 2);
    #0.5 assert (a == 2 && b == 1 && late == 0);
    a = #1 b;
    assert (a == 1 && late == 7 && !slow);
    // Too short to get through.
    source = 1;
    #0.5 source = 0;
    #1 assert (!slow);
    source = 1;
    pause(3);
    assert (rounds == 3 && slow);
    blip = 1;
    blip = 0;
    -> ping;
    go = 1;
`ifdef RACE
    #0.5 b = 9;
`endif
  end

  initial begin
    wait (go) #0.5 assert (pulses == 1 && heard && b == 1);
`ifdef SPIN
    forever #0 blip = !blip;
`endif
    #0.5 $finish;
    $error("it has finished");
  end
endmodule
