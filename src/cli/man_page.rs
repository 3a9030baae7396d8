//! The manual page, generated from the clap commands.

use std::io::{self, Write};

use clap_mangen::Man;

use super::arguments::{EXAMPLES, build_root_command};

/// Returns the roff source of one page that covers the program and all its subcommands.
pub fn render_man_page() -> Vec<u8> {
    let mut page = Vec::new();
    write_man_page(&mut page).expect("writing to memory cannot fail");
    page
}

fn write_man_page(page: &mut dyn Write) -> io::Result<()> {
    let mut root_command = build_root_command().disable_help_subcommand(true);
    root_command.build();
    let root_man = Man::new(root_command.clone());
    root_man.render_title(page)?;
    root_man.render_name_section(page)?;
    root_man.render_synopsis_section(page)?;
    writeln!(page, ".SH EXAMPLES\n.nf")?;
    for example in EXAMPLES.lines().skip(1) {
        writeln!(page, "{}", example.trim().replace('-', "\\-"))?;
    }
    writeln!(page, ".fi")?;
    for subcommand in root_command.get_subcommands() {
        let man = Man::new(subcommand.clone());
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
        write!(page, ".SH \"ERRSURF {}\"\n{subsections}", subcommand.get_name().to_uppercase())?;
    }
    Ok(())
}
