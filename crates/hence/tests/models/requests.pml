/* It stands for the reader's own model in the commands of the manual. */
bool ready = true, request, grant;

active proctype server() {
  do
  :: request = true; ready = false; grant = true; request = false; grant = false; ready = true
  od
}
