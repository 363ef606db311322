-- The briefing.
SELECT group_concat(line, char(10)) FROM reflect_briefing;
