-- What the conversation was shown is no longer before it: it may come again, and gets no vote.
UPDATE showings SET runs_after = NULL WHERE conversation = reflect_conversation(:conversation);

DELETE FROM remedy_uses WHERE conversation = reflect_conversation(:conversation) AND outcome = 'shown';
