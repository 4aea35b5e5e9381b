//! The scheduler's side of the actions in [`crate::protocol`].

use std::sync::Arc;

use arrow_flight::flight_service_server::FlightService;
use arrow_flight::{
    Action, ActionType, Criteria, Empty, FlightData, FlightDescriptor, FlightInfo, HandshakeRequest, HandshakeResponse,
    PollInfo, PutResult, SchemaResult, Ticket,
};
use futures::{StreamExt, stream};
use prost::Message;
use tokio::sync::mpsc;
use tonic::{Request, Response, Status, Streaming};

use super::jobs::Jobs;
use super::members::Members;
use crate::protocol::{self, Answers, decode};

pub struct Desk {
    pub jobs: Arc<Jobs>,
    pub members: Arc<Members>,
}

/// The caller's end of a call.
#[derive(Clone)]
pub struct Caller(mpsc::UnboundedSender<Result<arrow_flight::Result, Status>>);

impl Caller {
    pub fn tell(&self, message: &impl Message) {
        let _ = self.0.send(Ok(arrow_flight::Result::new(message.encode_to_vec())));
    }

    pub async fn hangs_up(&self) {
        self.0.closed().await;
    }
}

impl Desk {
    /// The work outlives a caller who hangs up, so that it can clean up.
    fn answer(&self, Action { r#type, body }: Action) -> Answers<arrow_flight::Result> {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let (jobs, members, caller) = (Arc::clone(&self.jobs), Arc::clone(&self.members), Caller(sender.clone()));
        let work = async move {
            match r#type.as_str() {
                protocol::MEASURE => caller.tell(&members.capacity().await?),
                protocol::RUN => jobs.run(decode(body)?, &caller).await?,
                protocol::ATTEND => members.attend(decode(body)?, &caller).await?,
                protocol::REPORT => jobs.forward(decode(body)?).await,
                _ => return unknown(),
            }
            Ok(())
        };
        tokio::spawn(async move {
            if let Err(status) = work.await {
                let _ = sender.send(Err(status));
            }
        });
        stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
    }
}

fn unknown<T>() -> Result<T, Status> {
    Err(Status::unimplemented("this is the port of a skep scheduler"))
}

type Reply<T> = Result<Response<T>, Status>;

#[async_trait::async_trait]
impl FlightService for Desk {
    type DoActionStream = Answers<arrow_flight::Result>;
    type DoExchangeStream = Answers<FlightData>;
    type DoGetStream = Answers<FlightData>;
    type DoPutStream = Answers<PutResult>;
    type HandshakeStream = Answers<HandshakeResponse>;
    type ListActionsStream = Answers<ActionType>;
    type ListFlightsStream = Answers<FlightInfo>;

    async fn do_action(&self, request: Request<Action>) -> Reply<Self::DoActionStream> {
        Ok(Response::new(self.answer(request.into_inner())))
    }

    async fn do_exchange(&self, _: Request<Streaming<FlightData>>) -> Reply<Self::DoExchangeStream> {
        unknown()
    }

    async fn do_get(&self, _: Request<Ticket>) -> Reply<Self::DoGetStream> {
        unknown()
    }

    async fn do_put(&self, _: Request<Streaming<FlightData>>) -> Reply<Self::DoPutStream> {
        unknown()
    }

    async fn get_flight_info(&self, _: Request<FlightDescriptor>) -> Reply<FlightInfo> {
        unknown()
    }

    async fn get_schema(&self, _: Request<FlightDescriptor>) -> Reply<SchemaResult> {
        unknown()
    }

    async fn handshake(&self, _: Request<Streaming<HandshakeRequest>>) -> Reply<Self::HandshakeStream> {
        unknown()
    }

    async fn list_actions(&self, _: Request<Empty>) -> Reply<Self::ListActionsStream> {
        unknown()
    }

    async fn list_flights(&self, _: Request<Criteria>) -> Reply<Self::ListFlightsStream> {
        unknown()
    }

    async fn poll_flight_info(&self, _: Request<FlightDescriptor>) -> Reply<PollInfo> {
        unknown()
    }
}
