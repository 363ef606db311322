-- Fails, with the cause, unless the model works.
SELECT reflect_model_folder() WHERE reflect_embed('a test') NOTNULL;
