-- Merges :text, which is an export or with :is_markdown a rule file. :mode is as for reflect_import.
SELECT reflect_import(iif(:is_markdown, reflect_read_rules(:text), :text), :mode);
