-- What an import did.
SELECT value, (SELECT total(count) FROM reflect_counts WHERE name = value)
FROM json_each('["lessons", "updated", "wordings", "signals", "votes", "supersessions", "edits",
    "cues", "retirements", "erased", "remedies", "conflicts", "forgotten", "orphans", "unknown"]');
