/* The file, named as the store with this after it, that says that the store holds no guard. */
#pragma once

#define UNGUARDED_SUFFIX "-unguarded"
