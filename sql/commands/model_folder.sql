SELECT reflect_model_folder();
