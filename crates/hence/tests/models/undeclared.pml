/* The fault shows in an included inline, which a macro calls. */
#include "tally.h"
#define COUNT_TWICE tally(); tally()
init { COUNT_TWICE }
