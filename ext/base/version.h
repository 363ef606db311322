#pragma once

#define REFLECT_VERSION "0.2.0"
