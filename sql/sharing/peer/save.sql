INSERT OR REPLACE INTO peers (name, sent, position, fault, is_told)
VALUES (:name, :sent, :position, :fault, :is_told);
