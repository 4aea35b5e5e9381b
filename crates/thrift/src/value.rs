use std::collections::BTreeMap;

/// The tag of a type on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool = 2,
    Byte = 3,
    Double = 4,
    I16 = 6,
    I32 = 8,
    I64 = 10,
    Binary = 11,
    Struct = 12,
    Map = 13,
    Set = 14,
    List = 15,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Byte(i8),
    Double(f64),
    I16(i16),
    I32(i32),
    I64(i64),
    /// Also a string.
    Binary(Vec<u8>),
    Struct(Struct),
    Map(Type, Type, Vec<(Value, Value)>),
    Set(Type, Vec<Value>),
    List(Type, Vec<Value>),
}

impl Value {
    pub fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::List(Type::Binary, texts.into_iter().map(|text| text.as_ref().into()).collect())
    }

    pub fn structs(structs: impl IntoIterator<Item = Struct>) -> Self {
        Self::List(Type::Struct, structs.into_iter().map(Self::Struct).collect())
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Byte(_) => Type::Byte,
            Self::Double(_) => Type::Double,
            Self::I16(_) => Type::I16,
            Self::I32(_) => Type::I32,
            Self::I64(_) => Type::I64,
            Self::Binary(_) => Type::Binary,
            Self::Struct(_) => Type::Struct,
            Self::Map(..) => Type::Map,
            Self::Set(..) => Type::Set,
            Self::List(..) => Type::List,
        }
    }

    pub fn as_text(&self) -> Option<String> {
        if let Self::Binary(bytes) = self { Some(String::from_utf8_lossy(bytes).into_owned()) } else { None }
    }

    pub fn as_struct(&self) -> Option<&Struct> {
        if let Self::Struct(fields) = self { Some(fields) } else { None }
    }

    /// The items of a list or a set.
    pub fn items(&self) -> &[Self] {
        if let Self::List(_, items) | Self::Set(_, items) = self { items } else { &[] }
    }

    pub fn as_texts(&self) -> Vec<String> {
        self.items().iter().filter_map(Self::as_text).collect()
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::I32(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::I64(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Binary(text.into())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<Struct> for Value {
    fn from(fields: Struct) -> Self {
        Self::Struct(fields)
    }
}

impl From<&BTreeMap<String, String>> for Value {
    fn from(map: &BTreeMap<String, String>) -> Self {
        Self::Map(Type::Binary, Type::Binary, map.iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

/// Fields by their numbers. One of another type than was asked for counts as absent, as in generated code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Struct(pub BTreeMap<i16, Value>);

impl Struct {
    pub fn new() -> Self {
        Self::default()
    }

    #[must_use]
    pub fn with(mut self, id: i16, value: impl Into<Value>) -> Self {
        self.0.insert(id, value.into());
        self
    }

    /// Sets the field, or removes it.
    #[must_use]
    pub fn with_optional(mut self, id: i16, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.0.insert(id, value.into()),
            None => self.0.remove(&id),
        };
        self
    }

    pub fn get(&self, id: i16) -> Option<&Value> {
        self.0.get(&id)
    }

    pub fn flag(&self, id: i16) -> bool {
        self.get(id) == Some(&Value::Bool(true))
    }

    pub fn int(&self, id: i16) -> Option<i32> {
        if let Value::I32(number) = self.get(id)? { Some(*number) } else { None }
    }

    pub fn long(&self, id: i16) -> Option<i64> {
        if let Value::I64(number) = self.get(id)? { Some(*number) } else { None }
    }

    pub fn bytes(&self, id: i16) -> Option<&[u8]> {
        if let Value::Binary(bytes) = self.get(id)? { Some(bytes) } else { None }
    }

    pub fn text(&self, id: i16) -> Option<String> {
        self.get(id)?.as_text()
    }

    pub fn child(&self, id: i16) -> Option<&Self> {
        self.get(id)?.as_struct()
    }

    pub fn items(&self, id: i16) -> &[Value] {
        self.get(id).map_or(&[], Value::items)
    }

    pub fn texts(&self, id: i16) -> Vec<String> {
        self.get(id).map(Value::as_texts).unwrap_or_default()
    }

    pub fn children(&self, id: i16) -> impl Iterator<Item = &Self> {
        self.items(id).iter().filter_map(Value::as_struct)
    }

    pub fn entries(&self, id: i16) -> &[(Value, Value)] {
        if let Some(Value::Map(_, _, entries)) = self.get(id) { entries } else { &[] }
    }

    pub fn text_map(&self, id: i16) -> BTreeMap<String, String> {
        self.entries(id).iter().filter_map(|(key, value)| Some((key.as_text()?, value.as_text()?))).collect()
    }
}
