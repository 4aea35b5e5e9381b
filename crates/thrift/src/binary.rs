//! The encoding of messages.

use std::io::{self, ErrorKind, Read};

use crate::{Struct, Type, Value};

const VERSION: [u8; 3] = [0x80, 0x01, 0x00];
const END_OF_STRUCT: u8 = 0;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    Call = 1,
    Reply = 2,
    /// The call never reached its handler.
    Exception = 3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub kind: MessageKind,
    pub method: String,
    pub sequence: i32,
    /// A call's arguments. In a reply, field 0 is the result and any other a declared exception.
    pub body: Struct,
}

/// The most that a message may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: u64,
    /// A value of one byte takes thirty times that in memory, so these are counted as well.
    pub values: u64,
}

impl Limits {
    pub const NONE: Self = Self { bytes: u64::MAX, values: u64::MAX };
}

impl Message {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = VERSION.to_vec();
        out.push(self.kind as u8);
        write_value(&self.method.as_str().into(), &mut out);
        out.extend(self.sequence.to_be_bytes());
        write_struct(&self.body, &mut out);
        out
    }

    /// Bytes that are no message give [`ErrorKind::InvalidData`]. Memory grows only as bytes arrive.
    pub fn read(input: &mut dyn Read) -> io::Result<Self> {
        Self::read_within(input, Limits::NONE)
    }

    /// Refuses a message as soon as it announces more than the limits allow.
    pub fn read_within(input: &mut dyn Read, limits: Limits) -> io::Result<Self> {
        let mut reader = Reader { input, left: limits };
        let [version @ .., kind] = reader.array::<4>()?;
        let kinds = [MessageKind::Call, MessageKind::Reply, MessageKind::Exception];
        let kind = kinds.into_iter().find(|known| *known as u8 == kind && version == VERSION);
        Ok(Self {
            kind: kind.ok_or_else(|| invalid("not a message of Thrift's binary protocol"))?,
            method: String::from_utf8_lossy(&reader.bytes()?).into_owned(),
            sequence: i32::from_be_bytes(reader.array()?),
            body: reader.fields(0)?,
        })
    }
}

fn write_struct(fields: &Struct, out: &mut Vec<u8>) {
    for (id, value) in &fields.0 {
        out.push(value.ty() as u8);
        out.extend(id.to_be_bytes());
        write_value(value, out);
    }
    out.push(END_OF_STRUCT);
}

fn write_value(value: &Value, out: &mut Vec<u8>) {
    let length = |length: usize| (length as u32).to_be_bytes();
    match value {
        Value::Bool(value) => out.push(u8::from(*value)),
        Value::Byte(value) => out.extend(value.to_be_bytes()),
        Value::Double(value) => out.extend(value.to_be_bytes()),
        Value::I16(value) => out.extend(value.to_be_bytes()),
        Value::I32(value) => out.extend(value.to_be_bytes()),
        Value::I64(value) => out.extend(value.to_be_bytes()),
        Value::Binary(bytes) => {
            out.extend(length(bytes.len()));
            out.extend_from_slice(bytes);
        }
        Value::Struct(fields) => write_struct(fields, out),
        Value::Map(key, value, entries) => {
            out.extend([*key as u8, *value as u8].into_iter().chain(length(entries.len())));
            entries.iter().flat_map(|(key, value)| [key, value]).for_each(|item| write_value(item, out));
        }
        Value::Set(ty, items) | Value::List(ty, items) => {
            out.extend([*ty as u8].into_iter().chain(length(items.len())));
            items.iter().for_each(|item| write_value(item, out));
        }
    }
}

struct Reader<'a> {
    input: &'a mut dyn Read,
    left: Limits,
}

impl Reader<'_> {
    fn fields(&mut self, depth: usize) -> io::Result<Struct> {
        let mut fields = Struct::new();
        loop {
            match self.array()? {
                [END_OF_STRUCT] => return Ok(fields),
                [tag] => {
                    spend(&mut self.left.values, 1)?;
                    fields.0.insert(i16::from_be_bytes(self.array()?), self.value(type_of(tag)?, depth)?)
                }
            };
        }
    }

    fn value(&mut self, ty: Type, depth: usize) -> io::Result<Value> {
        if depth > MAX_DEPTH {
            return Err(invalid("values are nested too deeply"));
        }
        Ok(match ty {
            Type::Bool => Value::Bool(self.array()? != [0]),
            Type::Byte => Value::Byte(i8::from_be_bytes(self.array()?)),
            Type::Double => Value::Double(f64::from_be_bytes(self.array()?)),
            Type::I16 => Value::I16(i16::from_be_bytes(self.array()?)),
            Type::I32 => Value::I32(i32::from_be_bytes(self.array()?)),
            Type::I64 => Value::I64(i64::from_be_bytes(self.array()?)),
            Type::Binary => Value::Binary(self.bytes()?),
            Type::Struct => Value::Struct(self.fields(depth + 1)?),
            Type::Map => {
                let (key, value) = (self.ty()?, self.ty()?);
                let entries =
                    (0..self.count()?).map(|_| Ok((self.value(key, depth + 1)?, self.value(value, depth + 1)?)));
                Value::Map(key, value, entries.collect::<io::Result<_>>()?)
            }
            Type::Set | Type::List => {
                let item = self.ty()?;
                let items = (0..self.count()?).map(|_| self.value(item, depth + 1)).collect::<io::Result<_>>()?;
                if ty == Type::Set { Value::Set(item, items) } else { Value::List(item, items) }
            }
        })
    }

    fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = self.length()?;
        spend(&mut self.left.bytes, length)?;
        let mut bytes = Vec::with_capacity(length.min(1 << 10) as usize);
        let read = self.input.take(length).read_to_end(&mut bytes)?;
        if read as u64 == length { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }

    fn count(&mut self) -> io::Result<u64> {
        let count = self.length()?;
        spend(&mut self.left.values, count).map(|()| count)
    }

    fn length(&mut self) -> io::Result<u64> {
        u64::try_from(i32::from_be_bytes(self.array()?)).map_err(|_| invalid("a length is negative"))
    }

    fn ty(&mut self) -> io::Result<Type> {
        type_of(self.array::<1>()?[0])
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        spend(&mut self.left.bytes, N as u64)?;
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

fn spend(left: &mut u64, amount: u64) -> io::Result<()> {
    *left = left.checked_sub(amount).ok_or_else(|| invalid("the message is too large"))?;
    Ok(())
}

fn type_of(tag: u8) -> io::Result<Type> {
    use Type::*;
    let types = [Bool, Byte, Double, I16, I32, I64, Binary, Struct, Map, Set, List];
    types.into_iter().find(|ty| *ty as u8 == tag).ok_or_else(|| invalid("a type is unknown"))
}

fn invalid(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(body: Struct) -> Message {
        Message { kind: MessageKind::Call, method: "go".into(), sequence: 7, body }
    }

    #[test]
    fn a_call_has_thrifts_bytes() {
        let bytes = call(Struct::new().with(1, "x").with(2, Value::List(Type::I16, vec![Value::I16(-2)]))).encode();
        assert_eq!(
            bytes,
            b"\x80\x01\0\x01\0\0\0\x02go\0\0\0\x07\x0b\0\x01\0\0\0\x01x\x0f\0\x02\x06\0\0\0\x01\xff\xfe\0"
        );
    }

    #[test]
    fn messages_come_back_and_damage_never_panics() {
        let inner = Struct::new().with(-1, true).with(3, Value::Double(0.5)).with(4, Value::I64(i64::MIN));
        let map = Value::Map(Type::List, Type::Byte, vec![(Value::texts(["a", ""]), Value::Byte(-1))]);
        let message =
            call(Struct::new().with(0, Value::structs([inner])).with(9, map).with(10, Value::Set(Type::I32, vec![])));
        let bytes = message.encode();
        assert_eq!(Message::read(&mut &bytes[..]).unwrap(), message);
        assert!((0..bytes.len()).all(|end| Message::read(&mut &bytes[..end]).is_err()));
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut damaged = bytes.clone();
            damaged[random.usize(..bytes.len())] = random.u8(..);
            if let Ok(read) = Message::read(&mut &damaged[..]) {
                assert!(Message::read(&mut &read.encode()[..]).is_ok());
            }
        }
    }

    #[test]
    fn what_exceeds_a_limit_is_refused_before_it_arrives() {
        let bytes = call(Struct::new().with(1, Value::texts(["abcdef", "", ""]))).encode();
        let read = |end: usize, bytes_allowed, values| {
            Message::read_within(&mut &bytes[..end], Limits { bytes: bytes_allowed, values }).map_err(|it| it.kind())
        };
        assert!(read(bytes.len(), bytes.len() as u64, 4).is_ok());
        assert_eq!(read(22, 100, 3), Err(ErrorKind::InvalidData));
        assert_eq!(read(26, 30, 4), Err(ErrorKind::InvalidData));
    }

    #[test]
    fn endless_nesting_is_refused() {
        let mut bytes = call(Struct::new()).encode();
        bytes.pop();
        bytes.extend([Type::Struct as u8, 0, 1].repeat(100_000));
        assert_eq!(Message::read(&mut &bytes[..]).unwrap_err().kind(), ErrorKind::InvalidData);
    }
}
