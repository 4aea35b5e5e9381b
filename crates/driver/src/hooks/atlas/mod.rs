//! Atlas's HiveHook, over Atlas's REST interface in place of Kafka.

mod entities;
mod process;

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use skep_base::{Error, Result, Settings};

use super::event::Rename;
use super::{Event, Stage, Surroundings, delivery};
use crate::{Entity, WriteKind};
use entities::Entities;

struct Request {
    method: Method,
    /// The type and the qualified name of the entity that it is about, if it is about one.
    subject: Option<(&'static str, String)>,
    body: Option<Value>,
}

pub(super) fn notify(event: &Event, around: &Surroundings) -> Result<()> {
    if event.stage != Stage::Succeeded || event.is_idle {
        return Ok(());
    }
    let requests = requests(event, around)?;
    if requests.is_empty() {
        return Ok(());
    }
    let mut outcome = Err(Error::execution("atlas.rest.address is not set"));
    for address in around.settings.text("atlas.rest.address").split(',').map(str::trim).filter(|it| !it.is_empty()) {
        outcome = outcome.or_else(|_| delivery::wait_for(send(&requests, address, &around.settings)));
    }
    outcome
}

/// What the catalog now holds decides, since IF EXISTS may have done nothing. Temporary tables are left out.
fn requests(event: &Event, around: &Surroundings) -> Result<Vec<Request>> {
    let mut entities = Entities::new(event, around);
    let mut requests = renamings(event, &entities);
    let delete = |kind, name| Request { method: Method::DELETE, subject: Some((kind, name)), body: None };
    // Tables go before their database.
    for write in event.analysis.writes.iter().rev() {
        let stays = match (&write.entity, write.kind) {
            (Entity::Database(name), WriteKind::Create | WriteKind::Alter) => entities.database(name)?.is_some(),
            (Entity::Database(name), WriteKind::Drop) => {
                requests.push(delete("hive_db", entities.qualify(name)));
                continue;
            }
            (Entity::Table(name), WriteKind::Create | WriteKind::Alter | WriteKind::Drop) => {
                entities.table(name)?.is_some()
            }
            _ => continue,
        };
        if let Some(table) = write.table.as_ref().filter(|it| !stays && !it.temporary && write.kind == WriteKind::Drop)
        {
            requests.push(delete("hive_table", entities.qualify(&table.name)));
        }
    }
    process::add(event, &mut entities)?;
    requests.extend(entities.into_body().map(|body| Request { method: Method::POST, subject: None, body: Some(body) }));
    Ok(requests)
}

/// An entity that is renamed in place keeps its lineage and its classifications.
fn renamings(event: &Event, entities: &Entities) -> Vec<Request> {
    let rename = |kind, from, to| {
        let body = json!({ "entity": { "typeName": kind, "attributes": { "qualifiedName": to } } });
        Request { method: Method::PUT, subject: Some((kind, from)), body: Some(body) }
    };
    let lasting = |name| event.analysis.table(name).filter(|table| !table.temporary);
    match &event.rename {
        Some(Rename::Column { table, from, to }) if lasting(table).is_some() => {
            vec![rename("hive_column", entities.column_name(table, from), entities.column_name(table, to))]
        }
        Some(Rename::Table { from, to }) if let Some(table) = lasting(from) => {
            let columns = table.columns().map(|it| {
                rename("hive_column", entities.column_name(from, &it.name), entities.column_name(to, &it.name))
            });
            let storage = rename("hive_storagedesc", entities.storage_name(from), entities.storage_name(to));
            columns.chain([storage, rename("hive_table", entities.qualify(from), entities.qualify(to))]).collect()
        }
        _ => Vec::new(),
    }
}

async fn send(requests: &[Request], address: &str, settings: &Settings) -> Result<()> {
    let (client, root) = (delivery::client(address)?, format!("{}/api/atlas/v2/entity", address.trim_end_matches('/')));
    let (user, password) = (settings.text("skep.atlas.user"), settings.text("skep.atlas.password"));
    for Request { method, subject, body } in requests {
        let mut request = match subject {
            Some((kind, name)) => client
                .request(method.clone(), format!("{root}/uniqueAttribute/type/{kind}"))
                .query(&[("attr:qualifiedName", name)]),
            None => client.request(method.clone(), format!("{root}/bulk")),
        };
        if let Some(body) = body {
            request = delivery::with_json(request, body);
        }
        if !user.is_empty() {
            request = request.basic_auth(user, Some(password));
        }
        // Atlas may never have heard of what is renamed or dropped.
        let tolerated = subject.as_ref().map(|_| StatusCode::NOT_FOUND);
        delivery::in_time(settings, delivery::send(request, tolerated)).await?;
    }
    Ok(())
}
