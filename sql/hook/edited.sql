-- An edit, by whichever conversation, may be what fixes any error in this checkout.
UPDATE open_mistakes SET is_edited = true WHERE checkout IS reflect_checkout();
