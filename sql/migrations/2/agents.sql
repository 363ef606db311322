-- The commands and edits that `reflect learn` has played, as hashes, so that none counts twice.
CREATE TABLE past_steps (
    conversation INTEGER NOT NULL,
    key          INTEGER NOT NULL,
    PRIMARY KEY (key, conversation)
) WITHOUT ROWID;
