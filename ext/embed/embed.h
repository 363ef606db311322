/* Sentence vectors from all-MiniLM-L6-v2. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/model.h"

enum { EMBED_DIMENSIONS = 384 };

struct embedder;

/* Appends the model's folder: REFLECT_MODEL, else `configured` (may be NULL), else the default. */
int embed_model_folder(const char *configured, struct buffer *folder, struct error *error);

/* Maps the model. The message for a missing or damaged one says how to get it. */
int embedder_open(const char *folder, struct embedder **embedder, struct error *error);
void embedder_close(struct embedder *embedder);

/* A unit vector. Text past the model's window is left out. Model files that were replaced since
 * the last call are mapped again. */
int embed(struct embedder *embedder, struct span text, float vector[EMBED_DIMENSIONS],
          struct error *error);
