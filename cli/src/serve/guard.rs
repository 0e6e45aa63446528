//! Who may use the server. Any site that the user visits can send requests to 127.0.0.1.

use tiny_http::Request;

use super::Refusal;

pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self, String> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| format!("cannot make a token: {error}"))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// A site can point its own name at 127.0.0.1, and so be of the same origin as the server.
    pub fn admit_host(&self, request: &Request) -> Result<(), Refusal> {
        let host = header(request, "Host").unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.port) {
            return Ok(());
        }
        Err(Refusal(403, format!("the server answers only to the host 127.0.0.1:{}", self.port)))
    }

    /// Browsers name the origin of every POST. The token keeps out the machine's other users.
    pub fn admit_caller(&self, request: &Request) -> Result<(), Refusal> {
        let origin = header(request, "Origin").map(|origin| origin.strip_prefix("http://"));
        if origin.is_some_and(|origin| origin != header(request, "Host")) {
            return Err(Refusal(403, "a page of another origin cannot run llc".into()));
        }
        let offered = header(request, "Authorization").and_then(|it| it.strip_prefix("Bearer "));
        if offered.is_some_and(|token| {
            constant_time_eq::constant_time_eq(token.as_bytes(), self.token.as_bytes())
        }) {
            return Ok(());
        }
        let reason = "the token is missing or old; open the address that `lanescope serve` printed";
        Err(Refusal(401, reason.into()))
    }
}

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    let found = request.headers().iter().find(|header| header.field.equiv(name))?;
    Some(found.value.as_str())
}
