//! Looking inside JSON, URLs and XML.

mod json;
mod json_path;
mod json_read;
mod url;
mod xml;
mod xml_document;

pub(crate) fn register(r: &mut crate::framework::Registry) {
    json_path::register(r);
    json_read::register(r);
    url::register(r);
    xml::register(r);
}
