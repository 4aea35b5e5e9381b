//! Numbers and other values laid out as text, as Java's formatters do it.

mod digits;
mod number;
mod printf;
mod radix;
mod times;

pub(crate) fn register(r: &mut crate::framework::Registry) {
    number::register(r);
    printf::register(r);
    radix::register(r);
}
