// Nothing here sets `request`, so alone it is a constant. See input_of_import.hence.
//     hence check input_of_import.pml  => assertions holds
bool request, granted;

active proctype Server() {
  do
  :: request -> granted = true
  :: !request -> granted = false
  od
}
