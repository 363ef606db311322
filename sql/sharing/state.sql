-- States a fact that has only a :kind, retired or erased, about the lesson :id.
SELECT reflect_import(json_object('reflect', 2, 'id', :id, 'kind', :kind));
