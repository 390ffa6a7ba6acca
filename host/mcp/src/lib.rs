//! The game as tools for a language model, over the Model Context Protocol.

mod chart;
mod hands;
mod legs;
mod moves;
mod pilot;
mod report;
mod stdio;
mod table;
mod tools;
mod travel;
mod words;

use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use runtime::Game;

use crate::table::Table;

const INSTRUCTIONS: &str = "\
This is DOOM. Begin with new_game, then find each level's exit alive. Time passes only within act. Get about with \
act's go: \"explore\", or the id of a place or item. Fight with its aim and fire. \"at 300 +20°\" is a distance in map \
units (you are 32 wide) and a bearing from where you face, positive to the left. You are told only what you have seen. \
Fork before a risk, and return_to if it goes badly.";

/// Serves on standard input and output, until the input closes.
pub fn serve(game: &Game) -> Result<()> {
    let server = Server(Mutex::new(Table::new(game)?));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let (transport, printing) = stdio::transport();
        let serving = async {
            match server.serve(transport).await {
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                service => anyhow::Ok(service?.waiting().await.map(drop)?),
            }
        };
        tokio::try_join!(serving, async { Ok(printing.await?) }).map(drop)
    })
}

struct Server(Mutex<Table>);

impl Server {
    fn table(&self) -> Result<MutexGuard<'_, Table>, ErrorData> {
        self.0.lock().map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("edgedoom", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::all(&*self.table()?);
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(|it| it.description).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut table = self.table()?;
        // As a result and not as an error of the protocol, so that the model reads it and can try again.
        let refusal = |error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]);
        Ok(tools::call(&mut table, &request.name, request.arguments.unwrap_or_default())
            .unwrap_or_else(refusal)
            .into())
    }
}
