/* How SQLite, and so the extension, gets memory in the programs. */
#pragma once

/* Call first in main. The program must have one thread. */
void memory_set_up(void);
