# Installs cursor-usage and its hook for this user, then runs `cursor-usage install` with any
# arguments. From a checkout it builds them; anywhere else it downloads the newest release.
#
# For Windows PowerShell 5.1, which reads this file as ASCII. It is one block, so that a download
# cut short runs nothing, and `iex` leaves nothing behind in the user's session.
& {
    $ErrorActionPreference = 'Stop'

    # `owner/name` on GitHub, filled in by the release workflow.
    $repository = ''

    $onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
    $cli = if ($onWindows) { 'cursor-usage.exe' } else { 'cursor-usage' }

    function Invoke-Program($Failure, $Program, $Arguments) {
        # Otherwise 5.1 takes a line on a redirected stderr for a failure.
        $ErrorActionPreference = 'Continue'
        $global:LASTEXITCODE = 1
        & $Program @Arguments
        if ($global:LASTEXITCODE -ne 0) { throw $Failure }
    }

    function Install-Build($Manifest, $Folder) {
        if (-not (Get-Command cargo -ErrorAction SilentlyContinue)) {
            throw 'building from a checkout needs cargo; install Rust, with the C++ build tools that it offers, from https://rustup.rs'
        }
        'Building cursor-usage. The first time, this takes several minutes.'
        $options = '--release', '--locked', '--manifest-path', $Manifest
        Invoke-Program 'the build failed; nothing was changed' cargo (@('build') + $options)
        # Only cargo knows where its settings put the programs.
        $copy = '--quiet', '--', 'update', '--copy-to', $Folder
        Invoke-Program 'nothing was installed' cargo (@('run') + $options + $copy)
    }

    function Assert-Secure([uri]$Url) {
        if ($Url.Scheme -ne 'https' -and -not ($Url.Scheme -eq 'http' -and $Url.IsLoopback)) {
            throw 'releases are fetched over https only, or from this machine'
        }
    }

    # Not Invoke-WebRequest, whose results differ between 5.1 and 7.
    function Get-Download([uri]$Url, $Name) {
        Assert-Secure $Url
        $request = [Net.WebRequest]::Create($Url)
        $request.UserAgent = 'cursor-usage-installer'
        if ($Url.IsLoopback) { $request.Proxy = $null }
        $content = New-Object IO.MemoryStream
        try {
            $response = $request.GetResponse()
            $reached = $response.ResponseUri
            $promised = $response.ContentLength
            $response.GetResponseStream().CopyTo($content)
            $response.Close()
            # 5.1 ends a download that was cut short without an error.
            if ($content.Length -lt $promised) { throw 'It ended early.' }
        } catch {
            throw "could not download ${Name}: $($_.Exception.GetBaseException().Message) Nothing was changed, so check the connection and try again"
        }
        Assert-Secure $reached
        , $content.ToArray()
    }

    function Get-Asset($Release, $Name) {
        # Not through GitHub's API, whose hourly allowance a whole office shares.
        $url = "https://github.com/$repository/releases/latest/download/$Name"
        if ($env:CURSOR_USAGE_UPDATE_URL) {
            $url = ($Release.assets | Where-Object { $_.name -eq $Name }).browser_download_url
            if (-not $url) { throw "the release has no $Name" }
        }
        , (Get-Download $url $Name)
    }

    function Get-Archive {
        if (-not $env:CURSOR_USAGE_UPDATE_URL -and -not $repository) {
            throw 'this script does not know where releases are published; run it from a checkout, or set CURSOR_USAGE_UPDATE_URL'
        }
        # An emulated PowerShell is told a false PROCESSOR_ARCHITECTURE, but the true identifier.
        $processor = if ($env:PROCESSOR_IDENTIFIER -like 'ARM*') { 'aarch64' } else { 'x86_64' }
        $name = "cursor-usage-$processor-pc-windows-msvc.tar.gz"
        Write-Host "Downloading $name."
        # Zero leaves the choice to Windows. Any other default may lack TLS 1.2, which GitHub needs.
        if ([int][Net.ServicePointManager]::SecurityProtocol -ne 0) {
            [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 3072
        }
        $release = $null
        if ($env:CURSOR_USAGE_UPDATE_URL) {
            $json = Get-Download $env:CURSOR_USAGE_UPDATE_URL 'release.json'
            $release = ConvertFrom-Json ([Text.Encoding]::UTF8.GetString($json))
        }
        $expected = [Text.Encoding]::UTF8.GetString((Get-Asset $release "$name.sha256"))
        $archive = Get-Asset $release $name
        $hash = [Security.Cryptography.SHA256]::Create().ComputeHash($archive)
        if ($expected -notmatch ('^' + [BitConverter]::ToString($hash).Replace('-', ''))) {
            throw "$name does not match its SHA-256 checksum; nothing was changed, so try again later"
        }
        , $archive
    }

    function Install-Release($Folder) {
        $archive = Get-Archive
        $work = [IO.Path]::Combine([IO.Path]::GetTempPath(), "cursor-usage-$([guid]::NewGuid())")
        [void][IO.Directory]::CreateDirectory($work)
        # From inside, since Windows' tar misreads accents in its arguments.
        Push-Location -LiteralPath $work
        try {
            [IO.File]::WriteAllBytes([IO.Path]::Combine($work, 'release.tar.gz'), $archive)
            $tar = if ($onWindows) { "$env:SystemRoot\System32\tar.exe" } else { 'tar' }
            Invoke-Program "could not unpack the release with $tar; nothing was changed" $tar @('-xzf', 'release.tar.gz')
            Invoke-Program 'nothing was installed' ([IO.Path]::Combine($work, $cli)) @('update', '--copy-to', $Folder, '--released')
        } finally {
            Pop-Location
            Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
        }
    }

    function Add-ToPath($Folder) {
        # Through the registry, since .NET would write the user's %VARIABLES% back expanded.
        $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
        $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        if ($entries -notcontains $Folder) {
            $key.SetValue('Path', (($entries + $Folder) -join ';'), 'ExpandString')
            # Setting any variable this way tells running programs to read them all again.
            [Environment]::SetEnvironmentVariable('CURSOR_USAGE_INSTALLING', '1', 'User')
            [Environment]::SetEnvironmentVariable('CURSOR_USAGE_INSTALLING', [NullString]::Value, 'User')
            'Added that folder to your PATH. Other terminals see it once they are restarted.'
        }
        $key.Close()
        if (($env:PATH -split ';') -notcontains $Folder) { $env:PATH += ";$Folder" }
    }

    try {
        $folder = $env:CURSOR_USAGE_INSTALL_DIR
        if (-not $folder) {
            if (-not $onWindows) { throw 'on macOS and Linux, run install.sh' }
            $folder = "$env:LOCALAPPDATA\Programs\cursor-usage"
        }
        # 5.1 would let a last backslash escape the quote that it puts around an argument.
        $folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder).TrimEnd('\')

        $manifest = if ($PSScriptRoot) { [IO.Path]::Combine($PSScriptRoot, '..', 'Cargo.toml') }
        if ([IO.File]::Exists($manifest) -and [IO.File]::ReadAllLines($manifest) -contains 'name = "cursor-usage"') {
            Install-Build $manifest $folder
        } else {
            Install-Release $folder
        }

        if (-not $env:CURSOR_USAGE_INSTALL_DIR) {
            Add-ToPath $folder
        } elseif (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $folder) {
            'The hook works as it is. To type the cursor-usage command, add that folder to your PATH.'
        }
        ''
        Invoke-Program 'the programs are in place; put that right, then run cursor-usage install' ([IO.Path]::Combine($folder, $cli)) (@('install') + $args)
    } catch {
        # Under `iex`, `exit` would close the user's window.
        if (-not $PSCommandPath) { throw "$_" }
        [Console]::Error.WriteLine("error: $_")
        exit 1
    }
} @args
