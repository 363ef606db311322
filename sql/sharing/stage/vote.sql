SELECT 'source must be explicit or automatic' AS refusal
WHERE :source NOT IN ('explicit', 'automatic');

INSERT INTO incoming_ballots
VALUES (:vote_id, :id, :helpful, coalesce(:source, 'explicit'), coalesce(:weight, 1), :created_at);
