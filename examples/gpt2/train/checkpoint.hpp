// A folder that transformers loads, and from which training goes on.
//
// model.safetensors names its step, and optimizer-STEP.safetensors has that step's moments and the losses so far. The
// model is renamed into place last, so at any moment the folder holds one whole checkpoint, or none.
#pragma once
#include "gpt2/train/model.hpp"

namespace gpt2 {

/// Loads the folder's checkpoint, if it has one. Throws if it has a model that this program did not save, or a config
/// or a tokenizer that is not that of `source`.
bool resume(const models::Path& folder, const models::Path& source, Model& model);

/// Makes the folder, with the config and the tokenizer of `source`.
void begin_folder(const models::Path& folder, const models::Path& source);
void save_checkpoint(const models::Path& folder, const Model& model);

}  // namespace gpt2
