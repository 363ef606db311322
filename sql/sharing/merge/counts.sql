SELECT json_object('lessons', :lessons, 'updated', :updated, 'wordings', :wordings,
    'signals', :signals, 'votes', :votes, 'supersessions', :supersessions,
    'conflicts', :conflicts, 'forgotten', :forgotten, 'orphans', :orphans) AS result;
