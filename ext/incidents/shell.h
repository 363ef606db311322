#pragma once

#include "base/shell.h"
