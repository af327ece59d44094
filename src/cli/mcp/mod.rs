//! The optional MCP server: a second face on the functions behind the commands.

mod catalogue;
mod tools;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::situation::{Plan, Situation};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::{CLI, VERSION};
use cursor_usage::templates::{Context, Renderer, Template};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::catalogue::TOOLS;
use self::tools::{Call, Reply};
use crate::analysis::answer;
use crate::setup::install::{self, Target};
use crate::sys::settings;

pub fn serve(env: &Environment, host: Host) -> Result<()> {
    let server = Server {
        env: env.clone(),
        host,
        instructions: instructions(env, host),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(service) => Ok(service.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // A login may still be polling, and the host has gone.
    runtime.shutdown_background();
    served
}

struct Server {
    env: Environment,
    host: Host,
    instructions: String,
}

fn instructions(env: &Environment, host: Host) -> String {
    let workspace = answer::workspace();
    let scopes = [None, workspace.as_deref().map(AsRef::as_ref)];
    let hooked = scopes
        .into_iter()
        .any(|project| install::is_installed(&Target::new(env, host, project)));
    let settings = settings::layers(env).settings().0;
    let mut situation = Situation::new(env.now, settings, Plan::unknown(host));
    situation.chat.workspace = workspace;
    let context = Context::of(&situation, "initialize").with("hookInstalled", hooked);
    Renderer::of(env, &situation).render(Template::Instructions, &context)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(CLI, VERSION))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().map(catalogue::Tool::listing).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown =
            || ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None);
        let tool = TOOLS
            .iter()
            .find(|tool| tool.name == request.name)
            .ok_or_else(unknown)?;
        let call = Call {
            env: self.env.later(),
            host: self.host,
            arguments: request.arguments.unwrap_or_default().into(),
        };
        // On its own thread, so that a slow call blocks no other.
        let work = tokio::task::spawn_blocking(move || {
            tool.check(&call.arguments).and_then(|()| (tool.run)(&call))
        });
        let result = match work.await.map_err(anyhow::Error::from).flatten() {
            Ok(Reply { prose, json }) => {
                let texts = prose.into_iter().chain([json.to_string()]);
                let mut result = CallToolResult::success(texts.map(ContentBlock::text).collect());
                result.structured_content = Some(json);
                result
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
