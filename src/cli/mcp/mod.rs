//! The optional MCP server. Each tool maps its arguments to the calls that a command makes.

mod arguments;
mod catalogue;
mod costs;
mod figures;
mod plan;
mod reply;
mod settings;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::situation::{Plan, Situation};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::{CLI, VERSION};
use cursor_usage::templates::{Context, Renderer, Template};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::arguments::Arguments;
use self::catalogue::TOOLS;
use crate::analysis::answer;
use crate::refresh::hosts;
use crate::setup::install::{self, Target};
use crate::sys;

/// One call of a tool.
struct ToolCall {
    env: Environment,
    /// The host that the server runs in.
    host: Host,
    arguments: Arguments,
}

struct Server {
    env: Environment,
    host: Host,
    instructions: String,
}

pub fn serve(env: &Environment, host: Host) -> Result<()> {
    // `--host` defaults to Cursor, which may not be on this machine at all.
    let host = match host {
        Host::Cursor if !has_cursor(env, host) => Host::Claude,
        Host::Cursor | Host::Claude => host,
    };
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

/// False for someone who uses only Claude Code.
fn has_cursor(env: &Environment, host: Host) -> bool {
    hosts::to_show(env, host).contains(&Host::Cursor)
}

/// Whether the hook is installed for this user, or for the project that the server runs in.
fn is_hooked(env: &Environment, host: Host) -> bool {
    let workspace = answer::workspace();
    let is_installed = |project| install::is_installed(&Target::new(env, host, project));
    is_installed(None) || is_installed(workspace.as_deref().map(AsRef::as_ref))
}

fn instructions(env: &Environment, host: Host) -> String {
    let (settings, _) = sys::settings::layers(env).settings();
    let mut situation = Situation::new(env.now, settings, Plan::unknown(host));
    situation.chat.workspace = answer::workspace();
    let context = Context::of(&situation, "initialize").with("hookInstalled", is_hooked(env, host));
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
        let tools = catalogue::list(has_cursor(&self.env, self.host));
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let message = format!("there is no tool {:?}", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let env = self.env.later();
        let host = self.host;
        // On its own thread, so that a slow call blocks no other.
        let work = tokio::task::spawn_blocking(move || {
            let given = request.arguments.unwrap_or_default();
            let arguments = Arguments::checked(given, tool.parameters())?;
            (tool.run)(&ToolCall {
                env,
                host,
                arguments,
            })
        });
        let outcome = work.await.map_err(anyhow::Error::from).flatten();
        Ok(reply::encode(outcome).into())
    }
}
