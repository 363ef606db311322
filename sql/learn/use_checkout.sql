-- A past conversation may have been in another worktree.
SELECT reflect_use_project(:project, :checkout);
