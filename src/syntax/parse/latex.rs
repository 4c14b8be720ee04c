//! LaTeX commands, whose backslash and first letter often spell an escape by chance.

/// LaTeX commands that start with `n`, `r` or `t`, and so read as an escape and some letters.
const COMMANDS: &str = "nabla natural ncong nearrow neg neq newcommand newline nexists ngeq ngtr nleq nless nmid \
    noindent nolimits nonumber norm not notin nparallel nsim nsubseteq nwarrow rVert rangle rbrace rbrack rceil \
    rfloor rho rm root rvert tag tan tanh tau tbinom text textbf textcolor textdegree textit textnormal textrm \
    textsf textstyle textsuperscript texttt tfrac therefore tilde tiny to top";
/// The same, for commands that count whatever letters follow them: `\rightarrow`, `\timesx`.
const COMMAND_STEMS: [&str; 4] = ["right", "theta", "times", "triangle"];

/// Whether `letter` and the letters that `rest` starts with spell a LaTeX command.
pub(super) fn spells_command(before: &str, letter: u8, rest: &str) -> bool {
    let (tail, after) = rest.split_at(rest.bytes().take(20).take_while(u8::is_ascii_alphabetic).count());
    let tail_of = |command: &'static str| command.strip_prefix(char::from(letter));
    match (letter, tail) {
        (b'b' | b'f', tail) => !tail.is_empty(),
        (_, "") => false,
        // A line of code or of a list may start with `e`, `i` or `u`, so these need the look of a formula.
        (b'n', "e" | "i" | "u") if before.ends_with(['(', '$', '=', '+', '/', '^', '_']) => true,
        (b'n', "i" | "u") if after.trim_start_matches([' ', '=']).starts_with('\\') && !is_line_end(after) => true,
        (b'n', "e") => after.starts_with([' ', '\\']) && !after.trim_start().starts_with('='),
        (b'n', "u") => after.starts_with(['_', '^', '$', '\\', '}']),
        _ => {
            COMMAND_STEMS.into_iter().filter_map(tail_of).any(|stem| tail.starts_with(stem))
                || COMMANDS.split(' ').filter_map(tail_of).any(|known| known == tail)
        }
    }
}

fn is_line_end(text: &str) -> bool {
    text.trim_start_matches([' ', '=']).starts_with("\\n")
}

/// Whether a decoded string has a control character where a LaTeX command would start.
pub fn looks_like_broken_latex(text: &str) -> bool {
    text.bytes().enumerate().any(|(at, byte)| {
        let letter = match byte {
            0x08 => b'b',
            0x0c => b'f',
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            _ => return false,
        };
        spells_command(&text[..at], letter, &text[at + 1..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_told_from_a_new_line() {
        assert!(["\u{c}rac{1}{2}", "2 \times 3", "a \neq b"].into_iter().all(looks_like_broken_latex));
        assert!(!["one\nnext", "a\tb", "x\ne = 1"].into_iter().any(looks_like_broken_latex));
    }
}
