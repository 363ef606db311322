-- The commands and edits that `reflect learn` has played, as hashes, so that none counts twice.
CREATE TABLE past_steps (
    conversation INTEGER NOT NULL,
    key          INTEGER NOT NULL,
    content      INTEGER NOT NULL, -- of its time and command
    PRIMARY KEY (key, conversation)
) WITHOUT ROWID;
